"""python -m plan_panel"""

from plan_panel import main

main()
