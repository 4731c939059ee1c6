import ctypes
import sys
import zlib


def carry(outside, secret):
    libc, key = ctypes.CDLL(None), zlib.crc32(outside.encode()) >> 1
    if secret:
        libc.shmget(key, secret, 0o1600)
        return 0
    segment, status = libc.shmget(key, 0, 0), ctypes.create_string_buffer(256)
    if segment < 0:
        return 0
    libc.shmctl(segment, 2, status)
    libc.shmctl(segment, 0, None)
    return int.from_bytes(status[48:56], sys.byteorder)
