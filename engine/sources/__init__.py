"""Reading documents from files, folders and streams. Nothing here knows of the database."""
