import sys

total = int(input()) + int(input())
print(total)
if total == 0:
    sys.exit(3)
