"""What only reads an archive: the page, the CSV, the export and suggested rules."""
