"""How records look, shared by the app and the command line. Users' text is made safe to show here."""
