CREATE UNIQUE INDEX members_email ON members (email);
CREATE INDEX loans_member ON loans (member_id, due_day);
CREATE INDEX loans_book ON loans (book_id);
CREATE INDEX loans_due ON loans (due_day);
