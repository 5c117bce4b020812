"""Work on a whole corpus: the menagerie, error rates, comparisons and the report."""
