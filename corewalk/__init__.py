"""corewalk: two models of coreference from Jason Rennie's 2004 notes."""
