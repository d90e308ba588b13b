"""Group unlabelled faces by person, and keep the groups as folders that the user can edit."""
