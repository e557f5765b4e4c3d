// Parameters: network, centre. Columns: ids.
{{match_nodes}} AND {{node_key}} = $centre
MATCH path = (a)-[:{{types}}*0..{{hops}}]-(b)
WHERE all(n IN nodes(path) WHERE {{n_belongs}})
WITH DISTINCT b
RETURN collect({{target_key}}) AS ids
