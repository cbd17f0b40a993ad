"""The versioned result schema, scoring, reading and writing."""
