// Parameters: network, run, positions (by id), columns, sweep, members (null for all). Columns: written.
// With `sweep`, whatever carries another run's stamp and has no position loses its scores.
{{match}} AND ($members IS NULL OR {{node_key}} IN $members)
WITH {{entity}}, $positions[{{key}}] AS i
WHERE i IS NOT NULL OR $sweep AND {{entity}}.{{stamp}} <> $run
SET {{assignments}}, {{entity}}.{{stamp}} = CASE WHEN i IS NOT NULL THEN $run END
RETURN count(i) AS written
