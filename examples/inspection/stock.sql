-- The stock of a fictional workshop. Two parts are below their minimum.
CREATE TABLE stock (part TEXT PRIMARY KEY, units INTEGER NOT NULL, minimum INTEGER NOT NULL);
INSERT INTO stock VALUES
    ('Bearings', 340, 200),
    ('Gaskets', 35, 120),
    ('Impellers', 64, 40),
    ('Shaft seals', 12, 50);
