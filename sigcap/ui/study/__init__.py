"""The screens of an open study, apart from the visit itself."""
