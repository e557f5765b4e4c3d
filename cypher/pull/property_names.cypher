// Parameters: network. Columns: names.
{{match}}
WITH DISTINCT keys({{entity}}) AS names
UNWIND names AS name
RETURN collect(DISTINCT name) AS names
