-- Sends prompts to a running Pi, over the pi-nvim protocol.
local uv = vim.uv or vim.loop
local TIMEOUT_MS = 3000
local M = {}

local function decode(text)
  local ok, value = pcall(vim.json.decode, text)
  return ok and type(value) == "table" and value or nil
end

local function is_within(folder, path)
  return vim.startswith(path .. "/", folder .. "/")
end

--- Each Pi that has left a manifest. Those whose project holds our folder come first: the nearest, then the newest.
local function candidates(folder)
  local found = {}
  for _, name in ipairs(vim.fn.readdir(folder)) do
    local socket = (folder .. "/" .. name):match("^(.*%.sock)%.info$")
    local manifest = socket and decode(table.concat(vim.fn.readfile(socket .. ".info")))
    if manifest and type(manifest.cwd) == "string" then
      local nearness = is_within(manifest.cwd, vim.fn.getcwd()) and #manifest.cwd or 0
      table.insert(found, { socket = socket, cwd = manifest.cwd, nearness = nearness, since = manifest.startedAt or "" })
    end
  end
  table.sort(found, function(a, b)
    return a.nearness > b.nearness or (a.nearness == b.nearness and a.since > b.since)
  end)
  return found
end

--- Pi's reply, or nil if nothing listens on the socket.
local function exchange(socket, request)
  local pipe, line = uv.new_pipe(false), vim.json.encode(request) .. "\n"
  local received, is_refused, is_over = "", false, false
  pipe:connect(socket, function(failure)
    if failure then
      is_refused, is_over = true, true
      return
    end
    pipe:read_start(function(_, chunk)
      received = received .. (chunk or "")
      is_over = not chunk or received:find("\n") ~= nil
    end)
    pipe:write(line)
  end)
  vim.wait(TIMEOUT_MS, function()
    return is_over
  end, 5)
  pipe:close()
  if not is_refused then
    return decode(received) or { error = "Pi did not answer. Look whether the prompt arrived before sending it again." }
  end
end

local function fail(why)
  vim.notify(why, vim.log.levels.WARN)
end

local function deliver(compose)
  local folder = vim.fn.expand(vim.g.pi_rig_folder or "/tmp/pi-nvim-sockets")
  local stats = uv.fs_lstat(folder)
  if stats and (stats.type ~= "directory" or stats.uid ~= uv.getuid()) then
    return fail("Nothing was sent: " .. folder .. " is not a folder of your own.")
  end
  for _, pi in ipairs(stats and candidates(folder) or {}) do
    local reply = exchange(pi.socket, { type = "prompt", message = compose(pi.cwd) })
    if reply and reply.ok then
      return vim.notify("Sent to Pi in " .. pi.cwd)
    elseif reply then
      return fail(tostring(reply.error))
    end
  end
  fail("No Pi is listening in " .. folder .. ". Switch nvim on in Pi's /rig.")
end

--- Asks for the text unless it is given. `quote` makes what follows it, for a Pi in the given folder.
local function send(text, quote)
  local function with(answer)
    if answer and (quote or vim.trim(answer) ~= "") then
      deliver(function(cwd)
        return vim.trim(answer .. "\n\n" .. (quote and quote(cwd) or ""))
      end)
    end
  end
  if text and text ~= "" then
    with(text)
  else
    vim.ui.input({ prompt = "Pi: " }, with)
  end
end

--- Reads the buffer now, because another may be current once the text has been typed.
local function quoting(first, last, range)
  local code = table.concat(vim.api.nvim_buf_get_lines(0, first - 1, last, false), "\n")
  local path, language = vim.api.nvim_buf_get_name(0), vim.bo.filetype
  local notes = range .. (vim.bo.modified and ", with unsaved changes" or "")
  local fence = "```"
  for run in code:gmatch("`+") do
    fence = #run >= #fence and run .. "`" or fence
  end
  return function(cwd)
    local name = path == "" and "An unnamed buffer" or is_within(cwd, path) and path:sub(#cwd + 2) or path
    return table.concat({ name .. notes .. ":", fence .. language, code, fence }, "\n")
  end
end

function M.prompt(text)
  send(text)
end

function M.selection(text, first, last)
  send(text, quoting(first, last, first == last and ", line " .. first or ", lines " .. first .. "-" .. last))
end

function M.buffer(text)
  send(text, quoting(1, -1, ""))
end

return M
