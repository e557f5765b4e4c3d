// Parameters: none. Columns: none.
CREATE CONSTRAINT {{name}} IF NOT EXISTS FOR (n:{{label}}) REQUIRE ({{key}}) IS UNIQUE
