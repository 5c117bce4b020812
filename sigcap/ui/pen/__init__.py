"""The pad, and all that it takes to get true pen samples out of Qt."""
