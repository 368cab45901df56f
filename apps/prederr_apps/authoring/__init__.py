"""From an instructor's solutions to what students are handed."""
