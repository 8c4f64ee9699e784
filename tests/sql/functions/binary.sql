SELECT to_hex(b), to_base32(b), to_base64(b), to_base64url(b) FROM (VALUES X'61', X'FBFF', X'FBFF00FE01') t(b);
--> 61 | ME====== | YQ== | YQ==
--> FBFF | 7P7Q==== | +/8= | -_8=
--> FBFF00FE01 | 7P7QB7QB | +/8A/gE= | -_8A_gE=
SELECT from_hex('6a6B'), from_base32('MFRGG'), from_base64('YQ'), from_base64url('-_8=');
--> 6a 6b | 61 62 63 | 61 | fb ff
SELECT s, try(from_hex(s)), try(from_base64(s)) FROM (VALUES '6', 'zz', 'YQ=', '6a==', '-_8=') t(s);
--> 6 | NULL | NULL
--> zz | NULL | cf
--> YQ= | NULL | NULL
--> 6a== | NULL | e9
--> -_8= | NULL | NULL
SELECT from_base32('mfrgg');
--! INVALID_FUNCTION_ARGUMENT

SELECT substr(X'0A0B0C0D', -3, 2), X'01' || X'02', reverse(X'0102'), lpad(X'01', 4, X'0203'), length(X'00');
--> 0b 0c | 01 02 | 02 01 | 02 03 02 01 | 1
SELECT to_big_endian_32(-2), to_big_endian_64(258), to_ieee754_32(REAL '1.5'), to_ieee754_64(-2);
--> ff ff ff fe | 00 00 00 00 00 00 01 02 | 3f c0 00 00 | c0 00 00 00 00 00 00 00
SELECT from_big_endian_32(X'FFFFFFFE'), from_ieee754_32(X'3FC00000'), from_ieee754_64(X'C000000000000000');
--> -2 | 1.5 | -2.0
SELECT from_big_endian_64(X'01');
--! INVALID_FUNCTION_ARGUMENT

SELECT to_hex(md5(b)), to_hex(sha1(b)), crc32(b), to_hex(xxhash64(b)) FROM (VALUES X'', X'616263') t(b);
--> D41D8CD98F00B204E9800998ECF8427E | DA39A3EE5E6B4B0D3255BFEF95601890AFD80709 | 0 | EF46DB3751D8E999
--> 900150983CD24FB0D6963F7D28E17F72 | A9993E364706816ABA3E25717850C26C9CD0D89D | 891568578 | 44BC2CF5AD770999
SELECT to_base64(sha256(X'61')), substr(sha512(X'61'), 57);
--> ypeBEsobvcr6wjGzmiPcTaeG7/gUfE5yuYB3ha/uSLs= | c7 95 7b 26 52 fe 9a 75
SELECT hmac_md5(X'61', X'6B'), substr(hmac_sha256(X'61', X'6B'), 1, 8);
--> dd cf 3d 21 00 49 e7 13 5f 61 af fa e7 37 31 cd | 78 da 91 51 1e 67 55 87

-- These lengths take each path through the blocks of the hashes.
SELECT n, to_hex(murmur3(b)), to_hex(spooky_hash_v2_32(b)), to_hex(spooky_hash_v2_64(b))
FROM (SELECT n, rpad(X'', n, X'01F2033485C6E7') b FROM (VALUES 0, 9, 16, 32, 57, 191, 192, 300) t(n));
--> 0 | 00000000000000000000000000000000 | 6BF50919 | 232706FC6BF50919
--> 9 | 164B5B1E1BCFC490FD96C13282CCCA09 | 8C248D20 | 6D1A02F38C248D20
--> 16 | 2DD3AFBBDE9E82CED1DB95E51D498B9E | 1F79EA0C | 0D4CB7591F79EA0C
--> 32 | 651207D244D05702F7041AD0AB7B1E3D | 23B2A27E | 73F7AB9B23B2A27E
--> 57 | 2AD4FBC4F1DD3BEC363867F701ED54AD | 394D6C54 | 7EB21A1F394D6C54
--> 191 | 3AB589F3DBCEA0E260DBA68CB5AF9472 | 314C83FE | 140427E8314C83FE
--> 192 | 6AF2DDE1D50E1330175A3AB17C937324 | 48DC4EE3 | 4004FB9248DC4EE3
--> 300 | 6FFCBFD30973E3FC977F5050A10DDC39 | F13141C6 | 6744635AF13141C6

SELECT url_extract_protocol(u), url_extract_host(u), url_extract_port(u), url_extract_path(u), url_extract_query(u)
FROM (VALUES 'https://u:p@example.com:8080/a%20b?q=a+b%26c#top', 'http://[::1]/?x', 'http://a_b/p?x', '/a b',
             'a/b?c') t(u);
--> https | example.com | 8080 | /a b | q=a+b&c
--> http | [::1] | NULL | / | x
--> http |  | NULL | /p | x
--> NULL | NULL | NULL | NULL | NULL
-->  |  | NULL | a/b | c
SELECT url_extract_parameter(u, 'q'), url_extract_parameter(u, 'flag'), url_extract_parameter(u, 'x'),
       url_extract_fragment(u)
FROM (VALUES '/?q=a+b%26c&flag&q=2#t%6Fp') t(u);
--> a b&c |  | NULL | top
SELECT url_encode('a b&c/é*~'), url_decode('a+b%C3%A9%FF');
--> a+b%26c%2F%C3%A9*%7E | a bé�
SELECT url_decode('100%');
--! INVALID_FUNCTION_ARGUMENT
