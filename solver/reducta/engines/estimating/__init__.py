"""Too many reducts to list: estimate their number, foresee a long run, and draw samples."""
