// Makes `sqrt` and the like take the type of their arguments.
#pragma once

#define __KCC_TGMATH__ 1
