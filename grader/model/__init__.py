"""The plain data that flows between the stages. Nothing here runs a program."""
