// UUIDs, IP addresses, and the names of the product and the session.

#include "base/error.h"
#include "base/ids.h"
#include "base/ip_address.h"
#include "base/number_text.h"
#include "engine/functions/last_compiled.h"
#include "engine/functions/scalar_families.h"

namespace varve::engine {
namespace {

UInt128 NumberOf(std::string_view address) {
  UInt128 number = 0;
  for (const unsigned char byte : address) {
    number = (number << 8) | byte;
  }
  return number;
}

struct Network {
  UInt128 first;
  UInt128 mask;
};

Network ParseNetwork(std::string_view cidr) {
  const size_t slash = cidr.find('/');
  const auto address = ParseIpAddress(cidr.substr(0, slash));
  const int64_t length = ParseInteger(cidr.substr(slash + 1)).value_or(-1);
  const int64_t free_bits = length < 0 ? -1 : (cidr.contains(':') ? 128 : 32) - length;
  if (address && free_bits >= 0) {
    const Network network{NumberOf(*address), free_bits == 128 ? 0 : ~UInt128{0} << free_bits};
    if ((network.first & ~network.mask) == 0) {
      return network;
    }
  }
  Fail(ErrorKind::kInvalidFunctionArgument,
       "'{}' is not a network: its first address and a prefix length, as in 10.0.0.0/8", cidr);
}

}  // namespace

void AddIdentifierFunctions(FunctionList& list) {
  list.Add("uuid", "() -> uuid", "A random UUID of version 4",
           Kernel([] { return ParseUuid(RandomUuid()).value(); }).Volatile());
  list.Add("contains", "(varchar, ipaddress) -> boolean", "Whether a network, such as '10.0.0.0/8', holds an address",
           [](const CallSite&) {
             return [networks = LastCompiled<Network>()](std::string_view cidr, std::string_view address) mutable {
               const Network& network = networks.Of(cidr, ParseNetwork);
               return (NumberOf(address) & network.mask) == network.first;
             };
           });
  list.Add("current_groups", "() -> array(varchar)", "The user's groups. Varve has roles instead, so this is empty",
           [](Invocation& call) { return Term(call.result, Value(std::vector<Value>())); });
  list.Add("version", "() -> varchar", "The version of Varve",
           [](Invocation& call) { return Term(call.result, Value(std::string(VARVE_VERSION))); });
}

}  // namespace varve::engine
