from golemctl.main import main

main()
