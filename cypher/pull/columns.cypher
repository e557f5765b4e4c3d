// Parameters: network, members (null for all). Columns: columns.
// Whole columns cross the wire many times faster than rows.
{{match}} AND ($members IS NULL OR {{among_members}})
RETURN [{{columns}}] AS columns
