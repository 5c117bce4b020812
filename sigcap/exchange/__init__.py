"""Moving signatures between studies, data-set folders and programs."""
