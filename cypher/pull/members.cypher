// Parameters: network, values (that the conditions compare with). Columns: ids.
{{match_nodes}} AND {{conditions}}
RETURN collect({{node_key}}) AS ids
