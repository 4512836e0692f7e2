"""Reading and writing tables as people save them. Nothing here touches the database."""
