"""What each screen does, as plain Python that the widgets only draw."""
