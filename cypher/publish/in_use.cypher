// Parameters: network, names. Columns: id, name.
{{match}}
UNWIND [name IN keys({{entity}}) WHERE name IN $names] AS name
RETURN {{key}} AS id, name
LIMIT 1
