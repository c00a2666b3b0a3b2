"""All that only the app and the notebook widget need. The rest of corewalk is the library."""
