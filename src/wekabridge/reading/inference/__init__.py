"""From the first rows and the options to a plan. Nothing here opens, changes or remembers anything."""
