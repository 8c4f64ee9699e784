-- JSON_EXISTS, JSON_VALUE, JSON_QUERY, JSON_ARRAY and JSON_OBJECT.

-- Lax mode unwraps and wraps arrays and passes over what is missing. Strict mode fails.
SELECT json_query(j, 'lax $.r.v' WITH WRAPPER), json_query(j, 'strict $.r.v' WITH WRAPPER),
       json_query(j, 'lax $.n[0]'), json_query(j, 'lax $..v' WITH WRAPPER), json_query(j, 'lax $.*.type()' WITH WRAPPER)
FROM (VALUES '{"r": [{"v": 1}, {"w": {"v": 3}}, {"v": 2}], "n": 5}') t(j);
--> [1,2] | NULL | 5 | [1,3,2] | ["array","number"]
SELECT json_query('[1,2,3]', 'lax $[last, 0 to last - 1, 7]' WITH WRAPPER), json_value('[1,2,3]', 'strict $.size()'),
       json_query('{"a b": 1}', 'lax $.keyvalue()'), json_value('{"a\"": 1, "last": 2}', 'lax $."a""" + $.last');
--> [3,1,2] | 3 | {"name":"a b","value":1,"id":0} | 3
SELECT json_query('[1]', 'strict $[1]' ERROR ON ERROR);
--! PATH_EVALUATION_ERROR

-- Members off the path are passed over, but must still be well formed.
SELECT json_value('{"x": 0, "a": 1, "a": 2}', 'lax $.a'), json_value('{"x": [,], "a": 1}', 'lax $.a'),
       json_value('{"x": 2, "a": [1, 2]}', 'lax $.a?(@ == $.x)'), json_query('{"a": {"b": 1, "c": 2}}', 'lax $.a');
--> 2 | NULL | 2 | {"b":1,"c":2}

-- Arithmetic has SQL's types.
SELECT json_value('7', 'lax $ / 2'), json_value('7', 'lax $ / 2.0'), json_value('1.5', 'lax -$ * 2 + 1'),
       json_value('0', 'lax -1.5.floor()'), json_value('"2"', 'lax $.double()'), json_value('2147483647', 'lax $ + 1');
--> 3 | 3.5 | -2.0E0 | -2 | 2.0E0 | NULL

-- Filters have three truth values.
SELECT json_query(j, 'lax $?(@ > 1 && !(@ == 3))' WITH WRAPPER), json_query(j, 'lax $?((@ > 1) is unknown)' WITH WRAPPER),
       json_query(j, 'lax $?(@ == null || @ starts with "a")' WITH WRAPPER), json_query(j, 'lax $?(exists(@.k))'),
       json_query(j, 'lax $?((@ + 1) * 2 == 4)')
FROM (VALUES '[1, 2.5, 3, "ab", null, {"k": 0}]') t(j);
--> [2.5] | ["ab",{"k":0}] | ["ab",null] | {"k":0} | 1
SELECT n, json_query('[1,2,3]', 'lax $?(@ > $N && @ != $skip.k)' PASSING n AS n, '{"k":2}' FORMAT JSON AS "skip" WITH WRAPPER)
FROM (VALUES 0, 2, NULL) t(n);
--> 0 | [1,3]
--> 2 | [3]
--> NULL | NULL

-- ON EMPTY and ON ERROR.
SELECT j, json_value(j, 'lax $.n' RETURNING integer DEFAULT -1 ON EMPTY DEFAULT -2 ON ERROR),
       json_query(j, 'lax $.n' OMIT QUOTES EMPTY ARRAY ON EMPTY EMPTY OBJECT ON ERROR), json_exists(j, 'strict $.n' UNKNOWN ON ERROR)
FROM (VALUES '{"n":7}', '{"n":"x"}', '{"n":null}', '{"n":[1]}', '{}', '{', NULL) t(j);
--> {"n":7} | 7 | 7 | true
--> {"n":"x"} | -2 | x | true
--> {"n":null} | NULL | null | true
--> {"n":[1]} | -2 | [1] | true
--> {} | -1 | [] | NULL
--> { | -2 | {} | NULL
--> NULL | NULL | NULL | NULL
SELECT json_value('', 'lax $.a' DEFAULT 'empty' ON EMPTY DEFAULT 'error' ON ERROR);
--> empty
SELECT json_value('{}', 'lax $.a' ERROR ON EMPTY DEFAULT 'x' ON ERROR);
--! JSON_VALUE_RESULT_ERROR: no items
SELECT json_query('[1,2]', 'lax $[*]' ERROR ON ERROR);
--! JSON_OUTPUT_CONVERSION_ERROR: multiple items
SELECT json_exists('[', 'lax $' ERROR ON ERROR);
--! JSON_INPUT_CONVERSION_ERROR

-- Types and encodings.
SELECT json_value('"2024-03-09"', 'lax $' RETURNING date) AS d, json_query('[1,2]', 'lax $' WITH CONDITIONAL WRAPPER) AS q,
       json_value(json_array('😀' RETURNING varbinary FORMAT JSON ENCODING UTF32) FORMAT JSON ENCODING UTF32, 'lax $[0]') AS v,
       json_value(X'22003DD800DE2200' FORMAT JSON ENCODING UTF16, 'lax $') AS w;
--: d date | q varchar | v varchar | w varchar
--> 2024-03-09 | [1,2] | 😀 | 😀

-- Mistakes in the call itself.
SELECT json_value('1', '$');
--! SYNTAX_ERROR: 'lax' or 'strict'
SELECT json_value('1', 'lax $?(@.a)');
--! SYNTAX_ERROR
SELECT json_value('1', 'lax $x' PASSING 1 AS x);
--! INVALID_PATH
SELECT json_value('1', 'lax "a" + 1');
--! INVALID_PATH
SELECT json_exists('"a"', 'lax $?(@ like_regex "a")');
--! NOT_SUPPORTED: like_regex
SELECT json_value(JSON '1', 'lax $');
--! TYPE_MISMATCH: json_format
SELECT json_value('1', 'lax $' RETURNING integer DEFAULT 1.5 ON EMPTY);
--! TYPE_MISMATCH

-- Constructors. An object's members come in Trino's order.
SELECT json_array(), json_array(1.50, NULL, true, DATE '2024-03-09', '[1]', '[1]' FORMAT JSON, json_array(NULL NULL ON NULL));
--> [] | [1.50,true,"2024-03-09","[1]",[1],[null]]
SELECT json_object(), json_object('id': 1, 'name': json_object(KEY 'k' VALUE NULL), 'a': NULL ABSENT ON NULL);
--> {} | {"name":{"k":null},"id":1}
SELECT json_object('a': 1, 'a': 2 WITH UNIQUE KEYS);
--! INVALID_FUNCTION_ARGUMENT
SELECT json_object(CAST(NULL AS varchar): 1);
--! INVALID_FUNCTION_ARGUMENT
SELECT json_array(ARRAY[1]);
--! NOT_SUPPORTED
