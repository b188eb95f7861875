// Makes `sqrt` and its kin take the type of their arguments.
#pragma once

#define __KCC_TGMATH__ 1
