"""How a table with all that ARFF can say is held, and exchanged with pandas and liac-arff."""
