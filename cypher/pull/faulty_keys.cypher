// Parameters: network. Columns: key, holders, example.
{{match}}
WITH {{key}} AS key, count(*) AS holders, head(collect({{entity}})) AS example
WHERE key IS NULL OR key = '' OR holders > 1
RETURN key, holders, properties(example) AS example
ORDER BY key LIMIT 6
