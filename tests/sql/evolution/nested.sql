CREATE TABLE trips (id int, stops array(ROW(town varchar, km int)), fares map(varchar, ROW(amount real, unit varchar)));
INSERT INTO trips VALUES (1, ARRAY[ROW('Oslo', 0), NULL], MAP(ARRAY['adult'], ARRAY[ROW(1.5, 'NOK')])), (2, NULL, MAP());
ALTER TABLE trips CREATE TAG old;
ALTER TABLE trips CREATE BRANCH side;

ALTER TABLE trips RENAME COLUMN stops.element.town TO place;
ALTER TABLE trips ADD COLUMN stops.element.town varchar;
ALTER TABLE trips ALTER COLUMN stops.km SET DATA TYPE bigint;
ALTER TABLE trips ALTER COLUMN stops.km FIRST;
ALTER TABLE trips DROP COLUMN fares.value.unit;
ALTER TABLE trips ALTER COLUMN fares SET DATA TYPE map(varchar, ROW(unit varchar, amount double));
TABLE trips;
--> 1 | [{km=0, place=Oslo, town=NULL}, NULL] | {adult={unit=NULL, amount=1.5}}
--> 2 | NULL | {}

UPDATE trips@side SET id = 10, stops = stops || ARRAY[ROW(5000000000, 'Lund', 'Lund')] WHERE stops[1].place = 'Oslo';
ALTER TABLE trips@side EXECUTE optimize;
SELECT stops[1], stops[3].km, fares FROM trips@side WHERE id = 10;
--> {km=0, place=Oslo, town=NULL} | 5000000000 | {adult={unit=NULL, amount=1.5}}
SELECT stops[1], fares FROM trips FOR VERSION AS OF 'old' WHERE id = 1;
--> {town=Oslo, km=0} | {adult={amount=1.5, unit=NOK}}

ALTER TABLE trips DROP COLUMN fares.key;
--! NOT_SUPPORTED
ALTER TABLE trips ADD COLUMN id.part int;
--! NOT_SUPPORTED: not a row

-- A row stays NULL or not NULL when none of its stored fields remains.
CREATE TABLE boxes (box ROW(a int));
INSERT INTO boxes VALUES ROW(ROW(1)), ROW(NULL);
ALTER TABLE boxes DROP COLUMN box.a;
--! NOT_SUPPORTED: only field
ALTER TABLE boxes ADD COLUMN box.b int;
ALTER TABLE boxes DROP COLUMN box.a;
TABLE boxes;
--> {b=NULL}
--> NULL
