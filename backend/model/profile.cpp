#include "backend/model/profile.h"

namespace bd {

Profile makeBuiltInProfile()
{
    return {.name = "local", .description = tr("This computer"), .scheduler = {.type = "direct"}};
}

} // namespace bd
