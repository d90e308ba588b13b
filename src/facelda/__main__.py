from facelda.cli import main

main()
