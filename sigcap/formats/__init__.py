"""The field's file formats, one module each."""
