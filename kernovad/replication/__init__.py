"""Keeps a replica of the data folder on other storage, so that accepted work survives the loss of the disk.

A replica holds a lease and one generation, or briefly two:

    lease.json               which data folder may work, and which generation is complete
    generations/NAME/db/     one Litestream process's copy of the database
    generations/NAME/files.zip

Every Litestream process writes a generation of its own, beginning with a full copy. So one that was replaced, or only
paused, cannot damage what its successor writes; and erased text leaves the replica with the generation that held it.

No clock decides who holds the lease. A daemon uploads, then reads the lease, and only then acknowledges. A restore
writes the lease, and then reads the uploads. So whatever was acknowledged is in what is restored.
"""
