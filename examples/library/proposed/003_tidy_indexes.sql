-- It looks like a harmless tidy-up, but the new index starts with the wrong column.
DROP INDEX loans_member;
DROP INDEX loans_due;
CREATE INDEX loans_due_member ON loans (due_day, member_id);
