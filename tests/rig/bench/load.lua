-- For wrk: METHOD PATH BODY NODES. In a path or body, each request gets its own values for these:
--   @count  how many requests came before it
--   @node   a node's number, in a fixed order that jumps about
--   @verb   manage while the nodes are each visited once, then provide, and so on
local method, path, body, nodes, fixed
-- wrk asks for one request that it never sends.
local count = -2

function init(args)
  method, path, body, nodes = args[1], args[2], args[3], tonumber(args[4])
  wrk.headers["X-OpenStack-Ironic-API-Version"] = "1.110"
  wrk.headers["Content-Type"] = "application/json"
  if not (path .. body):find("@") then
    fixed = wrk.format(method, path, nil, body ~= "" and body or nil)
  end
end

function request()
  if fixed then return fixed end
  count = count + 1
  local verb = math.floor(count / nodes) % 2 == 0 and "manage" or "provide"
  local values = { count = count, node = count * 7919 % nodes, verb = verb }
  local filled = body ~= "" and (body:gsub("@(%l+)", values)) or nil
  return wrk.format(method, (path:gsub("@(%l+)", values)), nil, filled)
end

function done(summary)
  local e = summary.errors
  local errors = e.connect + e.read + e.write + e.status + e.timeout
  print(summary.requests, summary.duration, errors)
end
