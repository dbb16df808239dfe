from golemd.server.main import main

main()
