-- Plans on empty tables prove nothing, so the tables get enough rows for an index to matter.
CREATE TEMPORARY TABLE numbers AS
WITH RECURSIVE counter (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter WHERE n < 20000)
SELECT n FROM counter;

INSERT INTO members SELECT n, 'member' || n || '@example.com', 'Member ' || n FROM numbers WHERE n <= 2000;
INSERT INTO books SELECT n, 'Book ' || n, n % 50 FROM numbers WHERE n <= 5000;
INSERT INTO loans
SELECT n, 1 + n * 7919 % 2000, 1 + n * 613 % 5000, n / 10, CASE WHEN n % 20 > 0 THEN n / 10 - 1 END FROM numbers;

ANALYZE;
