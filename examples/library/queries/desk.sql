-- name: overdue
-- params: 1900, 1914
SELECT m.email, l.book_id
FROM loans l JOIN members m ON m.id = l.member_id
WHERE l.due_day BETWEEN ? AND ? AND l.returned_day IS NULL;

-- A write is planned, and never executed.
-- name: return_book
-- params: day = 2000, book = 7
UPDATE loans SET returned_day = :day WHERE book_id = :book AND returned_day IS NULL;
