"""What holds a command in its sandbox: bubblewrap for files, processes and the network, and a guard for sockets."""
