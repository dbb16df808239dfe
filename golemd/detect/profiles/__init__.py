"""What is true of one program, as one TOML file each, and the code that reads those files."""
