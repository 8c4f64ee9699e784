CREATE TABLE shops AS SELECT * FROM (VALUES (1, 'Oslo'), (2, 'Lima'), (3, 'Pune'), (NULL, 'Nome')) t(shop, city);
CREATE TABLE sales AS SELECT * FROM (VALUES (BIGINT '1', 10), (1, 20), (2, 5), (4, 7), (NULL, 9)) t(shop, amount);

-- NULL keys match nothing, and outer joins keep them.
SELECT city, amount FROM shops JOIN sales ON shops.shop = sales.shop;
--> Lima | 5
--> Oslo | 10
--> Oslo | 20
SELECT city, amount FROM shops LEFT OUTER JOIN sales ON shops.shop = sales.shop;
--> Lima | 5
--> Nome | NULL
--> Oslo | 10
--> Oslo | 20
--> Pune | NULL
SELECT city, amount FROM shops RIGHT JOIN sales ON shops.shop = sales.shop;
--> Lima | 5
--> NULL | 7
--> NULL | 9
--> Oslo | 10
--> Oslo | 20
SELECT city, amount FROM shops FULL JOIN sales ON shops.shop = sales.shop;
--> Lima | 5
--> NULL | 7
--> NULL | 9
--> Nome | NULL
--> Oslo | 10
--> Oslo | 20
--> Pune | NULL
SELECT city, amount FROM shops a JOIN sales b ON a.shop IS NOT DISTINCT FROM b.shop WHERE amount < 10;
--> Lima | 5
--> Nome | 9
SELECT count(*) FROM shops CROSS JOIN sales, shops again;
--> 80

-- ON decides what matches; WHERE decides what stays.
SELECT city, amount FROM shops a LEFT JOIN sales b ON a.shop = b.shop AND amount > 10 AND city <> 'Lima';
--> Lima | NULL
--> Nome | NULL
--> Oslo | 20
--> Pune | NULL
SELECT city, amount FROM shops a LEFT JOIN sales b ON a.shop = b.shop WHERE amount > 10;
--> Oslo | 20
SELECT count(*), count(city), count(amount) FROM shops FULL JOIN sales ON false;
--> 9 | 4 | 5
SELECT count(*), count(city), count(amount) FROM shops a FULL JOIN sales b ON a.shop > b.shop OR amount = 7;
--> 10 | 9 | 10
SELECT count(*), count(amount) FROM shops LEFT JOIN sales ON NULL;
--> 4 | 0

-- An expression of the inner side is NULL where nothing matched, even if it could not be otherwise.
SELECT city, mark, filled FROM shops a
LEFT JOIN (SELECT shop, 'x' AS mark, coalesce(amount, 0) AS filled FROM sales WHERE amount = 5) b ON a.shop = b.shop;
--> Lima | x | 5
--> Nome | NULL | NULL
--> Oslo | NULL | NULL
--> Pune | NULL | NULL

-- USING puts its columns first, in their common type, and they belong to neither table.
SELECT * FROM shops FULL JOIN sales USING (shop);
--: shop bigint | city varchar | amount integer
--> 1 | Oslo | 10
--> 1 | Oslo | 20
--> 2 | Lima | 5
--> 3 | Pune | NULL
--> 4 | NULL | 7
--> NULL | NULL | 9
--> NULL | Nome | NULL
SELECT a.*, b.* FROM shops a JOIN sales b USING (shop);
--: city varchar | amount integer
--> Lima | 5
--> Oslo | 10
--> Oslo | 20
SELECT a.shop FROM shops a JOIN sales b USING (shop);
--! COLUMN_NOT_FOUND
SELECT * FROM shops JOIN sales USING (city);
--! COLUMN_NOT_FOUND
SELECT * FROM shops JOIN sales USING (shop, shop);
--! DUPLICATE_COLUMN_NAME
SELECT * FROM shops JOIN (VALUES 'a') t(shop) USING (shop);
--! TYPE_MISMATCH
SELECT * FROM shops NATURAL JOIN sales;
--! NOT_SUPPORTED

-- Joins nest, with or without parentheses.
SELECT city, b.amount, c.amount FROM shops a
LEFT JOIN sales b JOIN sales c ON b.amount = 2 * c.amount ON a.shop = b.shop;
--> Lima | NULL | NULL
--> Nome | NULL | NULL
--> Oslo | 10 | 5
--> Oslo | 20 | 10
--> Pune | NULL | NULL
SELECT j.city, j.amount FROM (shops JOIN sales USING (shop)) j WHERE j.shop = 2;
--> Lima | 5

-- A subquery in ON.
SELECT city, amount FROM shops a JOIN sales b ON a.shop = b.shop AND amount = (SELECT max(amount) FROM sales);
--> Oslo | 20
SELECT city, amount FROM shops a LEFT JOIN sales b ON a.shop = b.shop AND amount IN (SELECT 5 UNION SELECT 10);
--> Lima | 5
--> Nome | NULL
--> Oslo | 10
--> Pune | NULL

-- Only LATERAL sees the tables before it.
SELECT city, total FROM shops a, LATERAL (SELECT sum(amount) AS total FROM sales b WHERE b.shop = a.shop);
--> Lima | 5
--> Nome | NULL
--> Oslo | 30
--> Pune | NULL
SELECT city, amount FROM shops a
LEFT JOIN LATERAL (SELECT amount FROM sales b WHERE b.shop = a.shop ORDER BY amount DESC LIMIT 1) ON true
ORDER BY city;
--> Lima | 5
--> Nome | NULL
--> Oslo | 20
--> Pune | NULL
SELECT * FROM shops a, (SELECT a.shop);
--! COLUMN_NOT_FOUND
SELECT * FROM shops a RIGHT JOIN LATERAL (SELECT a.shop) ON true;
--! INVALID_COLUMN_REFERENCE

SELECT * FROM shops JOIN sales ON 1;
--! TYPE_MISMATCH
SELECT * FROM shops JOIN sales ON sum(amount) > 1;
--! EXPRESSION_NOT_SCALAR

SELECT count(*) FROM sales TABLESAMPLE BERNOULLI (100);
--> 5
SELECT count(*) FROM sales s TABLESAMPLE SYSTEM (0);
--> 0
SELECT count(*) FROM sales TABLESAMPLE BERNOULLI (101);
--! NUMERIC_VALUE_OUT_OF_RANGE
