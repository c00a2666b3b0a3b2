"""Reading English: finding mentions, and working out what a document's words tell about them."""
