"""What a fitted model can be asked, and the tables that it answers with."""
