"""Installing the git hooks through the hook manager that a repository uses, beside what it has already."""
