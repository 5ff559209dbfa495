from kernovad.cli import main

main()
