"""What may become memory, or leave this machine: secrets, personal values and text that steers its reader."""
