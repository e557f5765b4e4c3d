// Parameters: network. Columns: names.
{{match}}
UNWIND keys({{entity}}) AS name
RETURN collect(DISTINCT name) AS names
