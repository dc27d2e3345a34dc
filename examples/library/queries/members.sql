-- name: sign_in
-- param: email = 'member42@example.com'
SELECT id, name FROM members WHERE email = :email;

-- name: my_loans
-- param: member = 42
SELECT b.title, l.due_day
FROM loans l JOIN books b ON b.id = l.book_id
WHERE l.member_id = :member
ORDER BY l.due_day;
